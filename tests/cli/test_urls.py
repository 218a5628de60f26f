"""A URL scores as its file does, or fails."""

import itertools
import os
import shutil
import subprocess

import pytest
from support.server import Store

H264 = "-c:v libx264 -preset ultrafast -g 4"


def pair(store, name):
    return f"-r ref.y4m -d {store.url}/{name}"


@pytest.mark.parametrize("name", ["b.mp4", "b.ts", "b.y4m"])
def test_every_kind_of_server_gives_the_files_scores(studio, store, name):
    studio.derive("" if name == "b.y4m" else H264, name)
    expected = studio.scores(f"-r ref.y4m -d {name}")
    assert studio.scores(f"{pair(store, name)} --threads 4") == expected
    store.limit = lambda _: 3000
    assert studio.scores(pair(store, name)) == expected
    store.limit, store.ranges = lambda _: None, False
    for store.chunked in (False, True):
        store.requests.clear()
        assert studio.scores(pair(store, name)) == expected
        assert len(store.requests) == 1


def test_a_range_fetches_only_its_part_and_spans_agree(studio, store):
    studio.ffmpeg("-stream_loop 39 -i dis.y4m long.y4m")
    line = "-r long.y4m --threads 4 -d"
    assert studio.scores(f"{line} {store.url}/long.y4m") == studio.scores(f"{line} long.y4m")
    store.requests.clear()
    late = "--frames 476:480"
    assert studio.scores(f"{late} {line} {store.url}/long.y4m") == studio.scores(
        f"{late} {line} long.y4m"
    )
    assert len(store.requests) <= 3


@pytest.mark.parametrize("ranges", [True, False])
def test_pictures_can_be_looked_at_again(studio, store, ranges):
    store.ranges = ranges
    expected = studio.scores("-r ref.y4m -d dis.y4m --match")
    assert studio.scores(f"{pair(store, 'dis.y4m')} --match --report r.html") == expected
    assert "data:image/png" in (studio / "r.html").read_text()


def test_a_passing_fault_is_tried_again(studio, store):
    answers = iter([503, 500])
    store.status = lambda _: next(answers, None)
    store.redirects["link"] = f"{store.url}/dis.y4m"
    assert studio.scores(pair(store, "link")) == studio.scores("-r ref.y4m -d dis.y4m")


@pytest.mark.parametrize("chunked", [False, True])
def test_a_break_between_frames_is_no_end(studio, store, chunked):
    store.ranges, store.chunked = False, chunked
    store.limit = lambda _: (studio / "dis.y4m").read_bytes().rindex(b"FRAME\n")
    studio.refused(pair(store, "dis.y4m"), 255, "broke off")


def test_failures_midway_are_errors(studio, store):
    studio.ffmpeg("-stream_loop 3 -i dis.y4m long.y4m")
    line = f"-r long.y4m -d {store.url}/long.y4m"
    studio.refused(pair(store, "absent.mp4"), 255, "404")
    count = itertools.count()
    store.status = lambda _: 403 if next(count) else None
    studio.refused(line, 255, "403")
    count, store.status = itertools.count(), lambda _: None
    store.content = lambda _, data: data + b"more" if next(count) else data
    studio.refused(line, 255, "length changed")


def test_secrets_are_sent_but_never_shown(studio, store):
    host = store.url.removeprefix("http://")
    url = f"'http://me:SECRET@{host}/dis.y4m?signature=SECRET#SECRET'"
    line = f"-r {url} -d {url} -d {url.replace('dis', 'ref')}"
    done = studio.run(f"{line} -o out_{{}}.json --report out.html")
    assert "/dis.y4m?signature=SECRET" in store.requests
    outputs = sorted(studio.folder.glob("out*"))
    assert [path.name for path in outputs] == ["out.html", "out_dis.json", "out_ref.json"]
    assert f"{store.url}/dis.y4m" in outputs[1].read_text()
    texts = [done.stdout, done.stderr, *(path.read_text() for path in outputs)]
    store.status = lambda _: 403
    texts += [studio.run(line, 255).stderr, studio.run(line.replace("http", "s3"), 255).stderr]
    assert not any("SECRET" in text for text in texts)


def test_an_existing_file_is_no_url(studio, store):
    folder = studio / store.url.replace("//", "/")
    folder.mkdir(parents=True)
    shutil.copy(studio / "ref.y4m", folder / "dis.y4m")
    assert studio.scores(pair(store, "dis.y4m")) == studio.scores("-r ref.y4m -d ref.y4m")
    assert not store.requests


@pytest.mark.posix
@pytest.mark.parametrize(("owner", "trusted"), [("IP:127.0.0.1", True), ("DNS:a.invalid", False)])
def test_certificates_are_verified(studio, store, owner, trusted):
    if not shutil.which("openssl"):
        pytest.skip("openssl is not installed")
    pem = studio / "own.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = ["-addext", f"subjectAltName={owner}", "-keyout", pem, "-out", pem]
    subprocess.run([*command.split(), *names], check=True, capture_output=True)
    trusting = {**os.environ, "SSL_CERT_FILE": str(pem)}
    with Store(studio.folder, pem) as secure:
        line = pair(secure, "dis.y4m")
        if "cannot tell whose" in studio.run(line, 255).stderr:
            pytest.skip("this FFmpeg cannot verify certificates, and refuses HTTPS")
        studio.refused(line, 255, "certificate", env=None if trusted else trusting)
        assert not secure.requests
        if trusted:
            assert studio.scores(line, env=trusting) == studio.scores("-r ref.y4m -d dis.y4m")
