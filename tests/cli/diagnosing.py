"""What the tests of `diagnose` share."""

from support import ProgramTest


class DiagnoseTest(ProgramTest):
    def save(self, files):
        """Returns a new folder with these files."""
        folder = self.folder / f"logs{len(list(self.folder.iterdir()))}"
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return folder

    def group(self, files, *flags):
        (group,) = self.json("diagnose", self.save(files), *flags)["groups"]
        return group

    def gist(self, files, *flags):
        group = self.group(files, *flags)
        return group["group"], group["cause"], group["culprits"], group["metrics"]
