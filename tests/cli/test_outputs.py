"""The one rule for outputs, through the commands that analyse a file."""

import os

import pytest

import depbench as db
from depbench.outputs import check_outputs, write_output

OUTPUTS = [("-o", "out.xlsx"), ("-o", "out.csv"), ("--plot", "out.svg")]


@pytest.fixture
def screen(analyse, tmp_path):
    (data := tmp_path / "data.csv").write_text(
        "a,b\n" + "".join(f"{k * 7 % 11},{k * k % 13}\n" for k in range(30))
    )
    return lambda *options: analyse("screen", data, "-d", "pearson", "--resamples", 0, *options)


@pytest.mark.parametrize(("option", "name"), OUTPUTS)
def test_a_users_file_is_refused_before_the_work(screen, tmp_path, monkeypatch, option, name):
    monkeypatch.setattr(db, "screen", None)
    (path := tmp_path / name).write_text("Mine.")
    assert f"would replace {name}" in screen(option, path).err
    assert "Cannot write" in screen(option, path / name).err
    assert path.read_text() == "Mine."
    assert {each.name for each in tmp_path.iterdir()} == {"data.csv", name}


@pytest.mark.parametrize(("option", "name"), OUTPUTS)
def test_our_file_is_replaced_in_its_mode_until_it_is_edited(screen, tmp_path, option, name):
    assert screen(option, tmp_path / "first" / name).code == 0
    path = (tmp_path / "first").rename(tmp_path / "moved") / name
    path.chmod(0o640)
    before = path.stat()
    assert screen(option, path).code == 0
    assert (path.stat().st_mode, path.stat().st_ino != before.st_ino) == (before.st_mode, True)
    path.write_bytes(path.read_bytes() + b"My remark.")
    assert "would replace" in screen(option, path).err


def test_a_file_that_appears_during_the_work_is_spared(tmp_path):
    check_outputs(path := tmp_path / "out.csv")
    path.write_text("Mine.")
    with pytest.raises(db.InputError, match="would replace"):
        write_output(path, lambda each: each.write_text("Ours."))


@pytest.mark.skipif(os.name == "nt", reason="Windows lets few users make links.")
def test_a_link_is_followed_and_stays_a_link(tmp_path):
    (link := tmp_path / "link.csv").symlink_to(target := tmp_path / "elsewhere" / "out.csv")
    for text in "ab":
        write_output(link, lambda each, text=text: each.write_text(text))
    assert (link.is_symlink(), target.read_text()) == (True, "b")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no pipes among its files.")
def test_only_plain_files_are_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.csv")
    for path in tmp_path, pipe:
        with pytest.raises(db.InputError, match="not a plain file"):
            check_outputs(path)
