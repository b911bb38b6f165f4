import gzip
from datetime import date

import pytest
from reading import records, texts

from ecr.archive.formats import catalogue
from ecr.errors import UserError

STORY = [f"Fire destroyed the café at mill {n} on Monday, and the police said that nobody was hurt." for n in range(4)]
TEXT = "\n".join(STORY)
HTML = (
    '<html><head><title>Mill burns</title><script>track()</script></head><body><nav><a href="/">Home</a></nav>'
    f"<article>{''.join(f'<p>{line}</p>' for line in STORY)}</article><footer>Copyright</footer></body></html>"
)


def record(block, kind="response"):
    header = (
        f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Record-ID: <urn:uuid:1>\r\nWARC-Date: 2018-03-06T02:00:00Z\r\n"
        f"WARC-Target-URI: https://www.post.example/a2\r\nContent-Length: {len(block)}\r\n\r\n"
    )
    return header.encode() + block + b"\r\n\r\n"


def response(body=None, header="Content-Type: text/html", status="200 OK"):
    return record(f"HTTP/1.1 {status}\r\n{header}\r\n\r\n".encode() + (HTML.encode() if body is None else body))


CRAWL = [record(b"software: x", "warcinfo"), record(b"GET / HTTP/1.1\r\n\r\n", "request"), response()]
FILES = {
    "plain.warc": b"".join(CRAWL),
    "members.warc.gz": b"".join(map(gzip.compress, CRAWL)),
    "whole.warc.gz": gzip.compress(b"".join(CRAWL)),
}


@pytest.mark.parametrize("name", FILES)
def test_a_crawl(tmp_path, name):
    [found] = records(tmp_path / name, FILES[name]).values()
    assert (found.document.text, found.title, found.date) == (TEXT, "Mill burns", date(2018, 3, 6))
    assert (found.source_id, found.url, found.outlet) == ("<urn:uuid:1>", "https://www.post.example/a2", "post.example")


def test_a_tiny_page(tmp_path):
    content = response(b"<html><p>The mill fire is out.</p></html>")
    assert texts(tmp_path / "a.warc", content, text_field="story") == {1: "The mill fire is out."}


def test_pages_as_servers_send_them(tmp_path):
    zipped = gzip.compress(HTML.encode())
    content = [
        response(HTML.encode("cp1252"), "content-type: text/html; charset=ISO-8859-1"),
        response(HTML.replace("<head>", '<head><meta charset="windows-1252">').encode("cp1252")),
        response(header="Content-Type: text/html; charset=nonsense"),
        response(
            b"%x\r\n%s\r\n0\r\n\r\n" % (len(zipped), zipped), "Transfer-Encoding: chunked\r\nContent-Encoding: gzip"
        ),
        response(header="Transfer-Encoding: chunked\r\nContent-Encoding: gzip"),  # Unpacked by the crawler.
        record(HTML.encode(), "resource"),
    ]
    assert list(texts(tmp_path / "a.warc", b"".join(content)).values()) == [TEXT] * len(content)


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (response(status="404 Not Found"), "HTTP status 404"),
        (response(b"GIF89a", "Content-Type: image/gif"), "not a web page"),
        (response(b"<html><body></body></html>"), "no article"),
        (response(b""), "no article"),
        (response(bytes(8_000_001)), "larger than"),
        (response(gzip.compress(b" " * 8_000_001, 1), "Content-Encoding: gzip"), "cannot be decompressed"),
        (response(b"<p>a" * 100_001), "tags"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_response_without_an_article_is_rejected(tmp_path, bad, reason):
    message, text = texts(tmp_path / "a.warc", bad + response()).values()
    assert reason in message
    assert text == TEXT


@pytest.mark.parametrize("kept", [3, 60, 300])
@pytest.mark.parametrize(("name", "pack"), [("a.warc", bytes), ("a.warc.gz", gzip.compress)])
def test_a_truncated_file_keeps_its_good_records(tmp_path, name, pack, kept):
    text, reason = texts(tmp_path / name, pack(response()) + pack(response())[:kept]).values()
    assert text == TEXT
    assert "damaged" in reason


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(catalogue, "find_spec", lambda name: None)
    catalogue.check_installed([tmp_path / "a.csv"])
    with pytest.raises(UserError, match=r"pip install 'ecr\[warc\]'"):
        catalogue.check_installed([tmp_path / "a.csv", tmp_path / "a.warc.gz"])
