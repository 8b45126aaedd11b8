import pytest

from gcb.concepts.sources import Listed
from gcb.errors import ConceptError

PHRASES = ["café culture", "C# compilers", "3.5 inch disks", "love, actually"]
CLEAN = "\n".join(PHRASES)


def read(tmp_path, content):
    path = tmp_path / "list.txt"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Listed.from_file(path).propose_all()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("é", "e\u0301").replace(" ", "\xa0"),
        "# my list\n\n" + CLEAN.replace("\n", " \n\n  ") + "\ncafé  culture\n",
        "\n".join(f"{number}. {phrase}" for number, phrase in enumerate(PHRASES, 1)),
        "\n".join(f"- {phrase}" for phrase in PHRASES),
        "Concept,,\n" + "".join(f'"{phrase}",,\n' for phrase in PHRASES) + ",,\n",
    ],
)
def test_a_list_as_people_save_it(tmp_path, content):
    assert read(tmp_path, content) == PHRASES


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no phrases"),
        (" \n# nothing\n", "no phrases"),
        ("stars, planets, moons", "several entries"),
        ("concept\tweight\nstars\t1\nmoons\t2", "several entries"),
        (CLEAN.encode("cp1252"), "not UTF-8"),
        (r"{\rtf1\ansi stars}", "not plain text"),
        (b"PK\x03\x04\x14\x00\x00", "not plain text"),
        pytest.param("stars\n" * 200_000, "over 1 MB", id="large"),
    ],
)
def test_an_unclear_list_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(ConceptError, match=cause):
        read(tmp_path, content)


def test_a_missing_list(tmp_path):
    with pytest.raises(ConceptError, match="cannot be read"):
        Listed.from_file(tmp_path / "gone.txt")
