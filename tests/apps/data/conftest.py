from batches import run

__all__ = ["run"]
