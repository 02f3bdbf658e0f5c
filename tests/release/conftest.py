from release.scratch import project

__all__ = ["project"]
