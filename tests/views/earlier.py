from pathlib import Path

EARLIER_MODELS = sorted((Path(__file__).parents[1] / "storage" / "formats").glob("[12]-*.gcb"))
