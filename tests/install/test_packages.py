import re
import shutil

from support import BUILD, ROOT, VERSION, InstallCase, files_under


class Tarball(InstallCase):
    def test_builds_and_installs_without_git(self) -> None:
        self.make("dist")
        self.succeed("tar", "xf", BUILD / f"prob-{VERSION}.tar.gz")
        sources = self.home / f"prob-{VERSION}"
        # So this is a test of a fresh clone too.
        self.assertEqual(files_under(sources), set(self.succeed("git", "ls-files", folder=ROOT).splitlines()))
        sources = sources.rename(self.home / "my sources")
        # Not optimising saves most of the time.
        self.succeed("make", "install", "CFLAGS=-O0", folder=sources)
        self.assertIn("git clone", self.attempt("make", "dist", folder=sources).stderr)
        shutil.rmtree(sources)
        self.check_fit(self.home / ".local")


class Debian(InstallCase):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.make("deb")
        architecture = cls.succeed("dpkg", "--print-architecture").strip()
        cls.package = BUILD / f"prob_{VERSION}_{architecture}.deb"
        cls.succeed("dpkg-deb", "--raw-extract", cls.package, "root")

    def test_fits_a_model(self) -> None:
        self.check_fit(self.home / "root/usr")

    def test_depends_on_every_library(self) -> None:
        depends = self.succeed("dpkg-deb", "--field", self.package, "Depends")
        for library in ("c6", "gsl", "sqlite3", "jansson", "csv", "edit", "sleef"):
            self.assertRegex(depends, rf"\blib{library}")

    def test_leaves_out_mpi_on_which_it_does_not_depend(self) -> None:
        self.assertEqual(list(self.home.rglob("*.so")), [])

    def test_files_are_roots_and_readable_and_summed(self) -> None:
        for line in self.succeed("dpkg-deb", "--contents", self.package).splitlines():
            self.assertRegex(line, r"^([d-]rwxr-xr-x|-rw-r--r--|l\S+) root/root .* \./(usr/|$)")
        checked = self.succeed("md5sum", "--check", "DEBIAN/md5sums", folder=self.home / "root")
        self.assertTrue(re.search(r"^usr/share/zsh/vendor-completions/_prob: OK", checked, re.M))
