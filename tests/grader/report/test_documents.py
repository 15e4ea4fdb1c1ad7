import pytest

from grader.report.documents import MOST_TEXT, copy_document


@pytest.mark.parametrize(
    ("name", "data", "kind", "suffix", "text"),
    [
        ("Proof.PDF", b"%PDF-1.4\n", "pdf", ".pdf", ""),
        ("proof", b"%PDF-1.4\n", "pdf", ".pdf", ""),
        ("proof.pdf", b"<script>1</script>", "text", ".txt", "<script>1</script>"),
        ("proof.svg", b"<svg onload=1>", "text", ".txt", "<svg onload=1>"),
        ("typed.html", b"<p>2<sup>n</sup> &lt; 3<script>1</script>", "text", ".txt", "2^(n) < 3"),
        ("proof.txt", "\ufeffn ≡ 1".encode(), "text", ".txt", "n ≡ 1"),
        ("proof.txt", "n ≡ 1".encode("utf-16"), "text", ".txt", "n ≡ 1"),
        ("scan.JPG", b"\xff\xd8", "picture", ".jpg", ""),
        ("proof.docx", b"PK\0", "download", ".docx", ""),
        ("proof.exe", b"MZ\0", "download", ".bin", ""),
    ],
)
def test_a_document_is_copied_as_something_that_cannot_run(
    tmp_path, name, data, kind, suffix, text
):
    (tmp_path / "source").write_bytes(data)
    document = copy_document(name, tmp_path / "source", tmp_path / "copies")

    copy = tmp_path / "copies" / document.copy
    assert (document.kind, copy.suffix, document.text) == (kind, suffix, text)
    assert copy.read_bytes() == data


def test_a_long_text_is_cut_on_the_page_and_whole_in_the_copy(tmp_path):
    (tmp_path / "source").write_text("a" * (MOST_TEXT + 1))
    document = copy_document("proof.txt", tmp_path / "source", tmp_path)
    assert (document.cut, len(document.text)) == (True, MOST_TEXT)
    assert (tmp_path / document.copy).stat().st_size == MOST_TEXT + 1


def test_a_document_that_cannot_be_read_says_so(tmp_path):
    assert "could not be read" in copy_document("a.pdf", tmp_path / "gone", tmp_path).text
