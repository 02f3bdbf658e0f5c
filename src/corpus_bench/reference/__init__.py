"""Our own gateway and auditor, written on the public interface alone."""
