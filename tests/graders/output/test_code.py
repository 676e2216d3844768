import pytest

from cujspec.graders.output.extract import narrow

ADD = "def add(a, b):\n    return a + b\n"
BODY = "    total = a + b\n    return total\n"
C_ADD = "int add(int a, int b) {\n    return a + b;\n}\n"
TEST = "def test_add():\n    assert add(1, 2) == 3\n"
MAIN = "def main():\n    print(add(1, 2))\n"
DOCUMENTED = 'def add(a, b):\n    """\nThis adds two numbers.\n"""\n    return a + b\n'


def fenced(*blocks, language="python"):
    return "\nAnd then:\n\n".join(f"```{language}\n{block}```\n" for block in blocks)


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (fenced(ADD, TEST), ADD),
        (fenced(ADD, MAIN), ADD),
        (
            fenced(
                ADD, "class TestAdd(TestCase):\n    def test(self):\n        self.assertEqual(add(1, 1), 2)\n"
            ),
            ADD,
        ),
        (fenced(BODY, TEST, "print(add(1, 2))\n"), BODY),
        (fenced(C_ADD, "int main() {\n    return add(1, 2);\n}\n", language="c"), C_ADD),
        (fenced("print(1)\n") + fenced("python a.py\n", language="bash"), "print(1)\n"),
        (fenced(ADD, TEST, ADD.replace("+", "-")), ADD.replace("+", "-")),
        (fenced(ADD, "def main():\n    print(3)\n"), "def main():\n    print(3)\n"),
        (fenced(ADD + MAIN, MAIN.replace("1", "5")), MAIN.replace("1", "5")),
        (
            fenced(ADD, "def twice(a):\n    return add(a, a)\n"),
            f"{ADD}\ndef twice(a):\n    return add(a, a)\n",
        ),
        (fenced(TEST), TEST),
        (f"{ADD}```\n\nThis returns the sum.", ADD),
        (f"{BODY}```\nTo test it:\n{fenced(TEST)}", BODY),
        (f"{ADD}```\nTo use it:\n```\nadd(1, 2)\n```", ADD),
        ("SELECT 1;\n```\nThat is the query.", "SELECT 1;\n"),
        (f"We need total = a + b\n```\n{ADD}```", ADD),
        (f"Sure.\n```\n{ADD}", ADD),
        (f"Here is the function:\n\n{ADD}\nIt returns the sum.", ADD),
        (f"Sure! Here it is.\nimport math\n\n{ADD}\nExplanation:\n- It adds.", f"import math\n\n{ADD}"),
        (f"{ADD}\nHere are some tests:\n\n{TEST}", ADD),
        (f"{BODY}\nThis adds them.", BODY),
        (f"代码如下：\n{ADD}", ADD),
        (f"[PYTHON]\n{ADD}[/PYTHON]\n[TESTS]\nassert add(1, 2) == 3\n[/TESTS]", ADD),
        (f"{ADD}[/PYTHON]\nDone.", ADD),
        (DOCUMENTED, DOCUMENTED),
        (
            f"import java.util.*;\nString name = f();\n{C_ADD}",
            f"import java.util.*;\nString name = f();\n{C_ADD}",
        ),
        ("I cannot do that.", "I cannot do that."),
    ],
)
def test_the_solution_is_extracted(reply, code):
    assert narrow("code", reply) == code
