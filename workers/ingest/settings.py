"""The `[[sources]]` entry for the user's own files."""

from workers.settings import Labels, SourceSpec

# Near the top of the product's own report, which would otherwise count as evidence for itself.
REPORT_MARK = b'<meta name="generator" content="knowitall-daemon">'


class Corpus(SourceSpec, tag="corpus", frozen=True, kw_only=True):
    """A file, or a folder with all below it."""

    path: str
    text_field: str = "text"
    id_field: str = "id"
    keep_fields: Labels = ()  # of each record, to go with its results into exports

    def __post_init__(self) -> None:
        if not self.path.strip() or "\0" in self.path:
            raise ValueError("path must name a file or folder")
        if not all(map(str.strip, self.keep_fields)):
            raise ValueError('keep_fields must name fields, as in ["date", "DOI"]')

    @property
    def identity(self) -> str:
        return f"corpus:{self.path}"
