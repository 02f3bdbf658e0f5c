"""Our own gateway, limiter and auditor, written on the public interface alone."""
