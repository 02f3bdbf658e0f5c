from gate.scratch import project

__all__ = ["project"]
