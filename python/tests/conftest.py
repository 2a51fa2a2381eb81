import filldown
import pytest


@pytest.fixture
def book() -> filldown.Workbook:
    made = filldown.Workbook()
    made["A1"] = 2
    made["B1"] = "=10/A1"
    made.define_name("rate", "Sheet1!$A$1")
    return made


@pytest.fixture
def vulkan() -> filldown.Engine:
    if not any(each.engine == "vulkan" and each.unusable_because is None for each in filldown.engines()):
        pytest.skip("there is no Vulkan device")
    return filldown.Engine("vulkan", strict=True)
