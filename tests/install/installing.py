"""Installs Sonde in each way, deletes the sources, and uses it; `make test-install` runs this.

One build serves all: the tarball becomes a repository, whose clone is built with no git.
"""

import os
import pwd
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

PREFIX = "it's a prefix"


def run(*command, **options):
    result = subprocess.run(command, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                            **options)
    assert result.returncode == 0, f"{command}:\n{result.stdout}"
    return result.stdout


def files(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*")
            if path.is_symlink() or not path.is_dir()}


def clone_of_tarball(top):
    run("make", "dist", f"BUILD={top}")
    run("tar", "xf", *top.glob("sonde-*.tar.gz"), cwd=top)
    [origin] = top.glob("sonde-*/")
    for words in (["init"], ["add", "--force", "."], ["commit", "-m", "Unpack the tarball"]):
        run("git", "-c", "user.name=Sonde", "-c", "user.email=sonde@example.org",
            "-c", "commit.gpgsign=false", *words, cwd=origin)
    run("git", "clone", origin.as_uri(), top / "clone")
    shutil.rmtree(origin)
    return top / "clone"


def environment_without_git(top):
    (top / "bin").mkdir()
    (top / "bin/git").symlink_to(shutil.which("false"))
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    return inherited | {"PATH": f"{top / 'bin'}:{os.environ['PATH']}"}


class Installing(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        top = cls.top = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        top.chmod(0o755)
        clone = clone_of_tarball(top)
        shutil.rmtree(clone / ".git")
        environment = environment_without_git(top)

        def make(*words):  # What is installed must be readable whatever the umask is.
            run("make", f"-j{os.cpu_count()}", "CFLAGS=-O0", *words, cwd=clone, env=environment,
                umask=0o077)

        make("install", f"HOME={top}", f"PREFIX=~/{PREFIX}")
        staging = [f"DESTDIR={top / 'staged'}", "PREFIX=/opt/sonde"]
        make("install", *staging)
        cls.staged = files(top / "staged")
        (top / "staged/opt/sonde/bin/other").touch()
        make("uninstall", *staging)
        make("deb")
        [package] = clone.glob("build/*.deb")
        cls.package = shutil.move(package, top)
        run("dpkg-deb", "--extract", cls.package, top / "root")
        shutil.rmtree(clone)

    def check_use(self, prefix):
        folder = Path(tempfile.mkdtemp(dir=self.top))
        user = {}
        if os.getuid() == 0:
            nobody = pwd.getpwnam("nobody")
            user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)

        def sonde(*words, **options):
            return run(prefix / "bin/sonde", *words, cwd=folder, env={"HOME": str(folder)},
                       **user, **options)

        examples = prefix / "share/doc/sonde/examples"
        self.assertIn("trace: |  (fibo 4)", sonde("trace", examples / "fibo.scm"))
        self.assertIn("trace: (fibo 3)", sonde("-l", examples / "fibo.scm", input=",tr (fibo 3)\n"))
        self.assertIn("heap-merge", sonde("profile", "-o", "run.sonde", examples / "routes.scm"))
        self.assertIn("heap-merge", sonde("report", "run.sonde"))
        sonde("view", "run.sonde", "-o", "run.html")
        self.assertIn("<script", (folder / "run.html").read_text())
        self.assertEqual(sonde("-c", "(use-modules (srfi srfi-1)) (display (fold + 0 '(1 2)))"),
                         "3")
        return sonde("--version").split()[1]

    def test_use_from_a_deleted_clone(self):
        self.check_use(self.top / PREFIX)

    def test_use_from_the_package(self):
        version = self.check_use(self.top / "root/usr")
        self.assertEqual(run("dpkg-deb", "--field", self.package, "Version").strip(), version)

    def test_destdir_only_moves_the_files(self):
        installed = files(self.top / PREFIX)
        self.assertLessEqual({"bin/sonde", "share/man/man1/sonde.1",
                              "share/emacs/site-lisp/geiser-sonde.el",
                              "share/bash-completion/completions/sonde"}, installed)
        self.assertEqual(self.staged, {f"opt/sonde/{name}" for name in installed})

    def test_uninstall_removes_all_of_sonde_and_nothing_else(self):
        self.assertEqual(files(self.top / "staged"), {"opt/sonde/bin/other"})
        self.assertFalse((self.top / "staged/opt/sonde/share/doc/sonde").exists())

    def test_the_package_depends_on_each_library_that_sonde_needs(self):
        depends = run("dpkg-deb", "--field", self.package, "Depends")
        needed = re.findall(r"NEEDED +(\S+)", run("objdump", "-p", self.top / "root/usr/bin/sonde"))
        self.assertIn("libc.so.6", needed)
        self.assertIn("guile-3.0-libs", depends)
        provided = run("dpkg-query", "--listfiles", *re.findall(r"(?:^|, )([^\s,]+)", depends))
        for library in needed:
            self.assertIn(f"/{library}\n", provided)

    def test_the_package_recommends_each_library_that_sonde_loads(self):
        names = run("dpkg-deb", "--field", self.package, "Recommends").strip().split(", ")
        provided = run("dpkg-query", "--listfiles", *(name for name in names if "lib" in name))
        for library in "libcurl.so.4", "libmicrohttpd.so.12":
            self.assertIn(f"/{library}\n", provided)

    def test_the_packages_files_are_roots_and_readable_by_all(self):
        for line in run("dpkg-deb", "--contents", self.package).splitlines():
            self.assertRegex(line, r"^(-rw-r--r--|[-d]rwxr-xr-x|lrwxrwxrwx) root/root ")
