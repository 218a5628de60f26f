import pytest
import vmafx
from vmafx._manifest import read_manifest

PLAIN = "reference,distorted,width,height,chroma,score\nré f.yuv,sub/d.yuv,1920,1080,420,3.5\n"
SEMICOLONS = PLAIN.replace(",", ";")


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.encode(),
        PLAIN.replace("é ", "e\u0301\u00a0").encode(),
        PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
        PLAIN.replace("\n", "\r").encode("cp1252"),
        PLAIN.replace(",", "\t").encode("utf-16"),
        PLAIN.replace(",", " , ").encode(),
        PLAIN.replace("3.5", '"3,5"').replace("1920", '"1,920"').replace("1080", "1080.0").encode(),
        PLAIN.replace("sub/", "sub\\").replace("420", "04:02:00").encode(),
        ("sep=;\n" + SEMICOLONS.replace("3.5", "3,5")).encode(),
        ("My study, 2nd run;;\n\n" + SEMICOLONS.replace("\n", ";\n;;;\n\n")).encode(),
        "MOS,Dis,REF,Width,Height,Pixel format\n3.5,sub/d.yuv,ré f.yuv,1920,1080,yuv420p".encode(),
    ],
)
def test_as_spreadsheets_save_it(tmp_path, content):
    (tmp_path / "ré f.yuv").touch()
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/d.yuv").touch()
    (tmp_path / "m.csv").write_bytes(content)
    manifest = read_manifest(tmp_path / "m.csv")
    (row,) = manifest.rows
    assert manifest.file(row, "reference") == str(tmp_path / "ré f.yuv")
    assert manifest.file(row, "distorted") == str(tmp_path / "sub/d.yuv")
    assert manifest.raw_format(row) == {"width": 1920, "height": 1080, "chroma": "420"}
    assert manifest.number(row, "score") == 3.5


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "needs a header"),
        (b"a.y4m,b.y4m\n", "needs a header"),
        (b"reference,distorted\n\n", "no rows"),
        (b"ref,Reference,distorted\na,b,c\n", '"ref" and "Reference"'),
        (b"PK\3\4", "save it as CSV"),
        (b"ref,dis,score\na,b,3,5\n", "4 cells"),
        (b"ref,dis,score\na,b,n/a\n", '"n/a" is not a number'),
    ],
)
def test_refusals(tmp_path, content, message):
    (tmp_path / "m.csv").write_bytes(content)
    with pytest.raises(vmafx.Error, match=message):
        manifest = read_manifest(tmp_path / "m.csv")
        manifest.number(manifest.rows[0], "score")
