import re
from pathlib import Path

import pytest

from policy_nodes.bringup.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("models/*.md")]


@pytest.mark.parametrize("name", Settings.model_fields)
def test_the_reference_gives_each_parameter_as_it_is_declared(name):
    field = Settings.model_fields[name]
    default = str(list(field.default) if isinstance(field.default, tuple) else field.default).lower()
    assert (
        f"| `{name}` | {default and f'`{default}`'} | {field.description} |" in (ROOT / "docs/reference.md").read_text()
    )


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_the_python_example_runs(capsys):
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/policies.md").read_text(), re.DOTALL)[1], {})
    assert "80." in capsys.readouterr().out
