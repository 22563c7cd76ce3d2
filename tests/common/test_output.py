"""An output keeps everything about its file but the contents."""

import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from overfit.common.output import check_target, is_stream, replacing

pytestmark = pytest.mark.skipif(os.name != "posix", reason="modes, links and devices")


def write(target, text="new"):
    with replacing(target) as draft:
        assert draft.name == target.name
        draft.write_text(text)


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "old.csv"
    path.write_text("old and longer")
    return path


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666, 0o755])
def test_a_file_keeps_its_mode_and_is_dated_anew(old, mode):
    old.chmod(mode)
    os.utime(old, (1000, 1000))
    write(old)
    assert (old.read_text(), stat.S_IMODE(old.stat().st_mode)) == ("new", mode)
    assert old.stat().st_mtime > 1000
    assert list(old.parent.iterdir()) == [old]


def test_a_plain_file_is_replaced_in_one_step(old):
    with old.open() as reader:
        write(old)
        assert reader.read() == "old and longer"


def test_a_file_keeps_its_owner(old):
    try:
        os.chown(old, 1234, 5678)
    except OSError:
        pytest.skip("only root can give a file away")
    write(old)
    assert (old.read_text(), old.stat().st_uid, old.stat().st_gid) == ("new", 1234, 5678)


@pytest.mark.parametrize(("umask", "mode"), [(0o022, 0o644), (0o077, 0o600), (0o002, 0o664)])
def test_a_new_file_follows_the_umask(tmp_path, umask, mode):
    before = os.umask(umask)
    try:
        write(tmp_path / "new.csv")
    finally:
        os.umask(before)
    assert stat.S_IMODE((tmp_path / "new.csv").stat().st_mode) == mode


@pytest.mark.parametrize("name", ["old.csv", "not yet written.txt"])
def test_a_symbolic_link_stays_and_its_file_is_written(old, name):
    link = old.parent / "links" / "latest.csv"
    link.parent.mkdir()
    link.symlink_to(Path("..", name))
    write(link)
    assert link.is_symlink()
    assert (old.parent / name).read_text() == "new"


def test_every_name_of_a_file_gets_the_result(old):
    other = old.with_name("other.csv")
    other.hardlink_to(old)
    write(other)
    assert old.read_text() == other.read_text() == "new"


def test_a_link_that_leads_nowhere_is_refused_before_the_work(tmp_path):
    (tmp_path / "lost").symlink_to("gone/marks.csv")
    with pytest.raises(ValueError, match="gone does not exist"):
        check_target(tmp_path / "lost")
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(OSError, match="symbolic links"):
        check_target(tmp_path / "loop")


def test_a_link_to_an_input_is_refused(old):
    old.with_name("link").symlink_to(old)
    with pytest.raises(ValueError, match="also an input"):
        check_target(old.with_name("link"), None, old)


def test_a_read_only_file_is_refused(old, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, _: path != old)  # root may write anything
    with pytest.raises(ValueError, match="read-only"):
        write(old)


def test_a_named_pipe_stays_and_carries_the_result(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write(pipe)
        assert reader.read() == "new"
    assert pipe.is_fifo()
    assert is_stream(pipe)


def test_a_device_stays_and_shows_the_result():
    screen, terminal = os.openpty()
    try:
        device = Path(os.ttyname(terminal))
        write(device)
        assert os.read(screen, 10) == b"new"
        assert device.is_char_device()
    finally:
        os.close(screen)
        os.close(terminal)


@pytest.mark.parametrize("into_file", [False, True])
def test_standard_output_gets_the_result_between_what_is_printed(old, into_file):
    program = (
        "from pathlib import Path; from overfit.common.output import replacing\n"
        "print('before')\n"
        "with replacing(Path('/dev/fd/1')) as draft: draft.write_text('result\\n')\n"
        "print('after')"
    )
    with old.open("w") as file:
        sink = file if into_file else subprocess.PIPE
        done = subprocess.run([sys.executable, "-c", program], stdout=sink, text=True, check=True)
    assert (old.read_text() if into_file else done.stdout) == "before\nresult\nafter\n"


@pytest.mark.parametrize("second_name", [False, True])
def test_a_failure_leaves_the_old_file_and_no_draft(old, second_name):
    if second_name:
        old.with_name("other.csv").hardlink_to(old)

    def fail():
        with replacing(old) as draft:
            draft.write_text("half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail()
    assert old.read_text() == "old and longer"
    assert len(list(old.parent.iterdir())) == 1 + second_name
