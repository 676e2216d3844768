"""The protocol: each message of the editor's, handed to the function that answers it."""

import gc
import os
import re
import sys
from contextlib import suppress
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from cujspec.diagnostics import Location
from cujspec.errors import CujspecError
from cujspec.lsp import keys, replies
from cujspec.lsp.checker import Checker
from cujspec.lsp.cursor import Cursor, cursor_at, typing_at
from cujspec.lsp.definitions import definitions
from cujspec.lsp.problems import Problem
from cujspec.options.placed import PlacedDict
from cujspec.options.reader import Reader
from cujspec.spec.document import read_document, with_includes
from cujspec.spec.unsaved import reading_from, real_path
from cujspec.version import __version__
from cujspec.wording import printable

_KINDS = {
    "key": types.CompletionItemKind.Property,
    "type": types.CompletionItemKind.Class,
    "name": types.CompletionItemKind.Reference,
    "value": types.CompletionItemKind.EnumMember,
}


class Server(LanguageServer):
    checker: Checker


# Whole texts: pygls applies a partial change by lines that it splits where editors do not.
server = Server("cujspec", __version__, text_document_sync_kind=types.TextDocumentSyncKind.Full)


def serve() -> None:
    # Each edit makes a whole suite anew. By default, collecting it among the protocol's types takes as long.
    gc.freeze()
    gc.set_threshold(50_000)
    # The protocol gets streams of its own, so that a plug-in that prints, or reads, cannot break it.
    with os.fdopen(os.dup(1), "wb") as replies_out, Path(os.devnull).open() as nothing:
        requests = os.fdopen(os.dup(0), "rb")
        os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        try:
            server.start_io(requests, replies_out)
        finally:
            if hasattr(server, "checker"):
                server.checker.stop()


@server.feature(types.INITIALIZE)
def initialize(params: types.InitializeParams) -> None:
    def publish(uri: str, version: int | None, problems: list[Problem]) -> None:
        shown = [each.shown for each in problems]
        server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, shown, version))

    options = params.initialization_options
    run_code = isinstance(options, dict) and options.get("runCode") is True
    server.checker = Checker(server.workspace.position_codec, run_code, publish)


@server.feature(types.INITIALIZED)
def watch_files(params: types.InitializedParams) -> None:
    workspace = server.client_capabilities.workspace
    watching = workspace and workspace.did_change_watched_files
    if watching and watching.dynamic_registration:
        options = types.DidChangeWatchedFilesRegistrationOptions([types.FileSystemWatcher("**/*")])
        registration = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        server.client_register_capability(types.RegistrationParams([registration]))


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def edited(params: types.DidOpenTextDocumentParams | types.DidChangeTextDocumentParams) -> None:
    uri = params.text_document.uri
    if path := _path(uri):
        source = server.workspace.get_text_document(uri).source
        server.checker.edit(path, uri, source, params.text_document.version)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def closed(params: types.DidCloseTextDocumentParams) -> None:
    if path := _path(params.text_document.uri):
        server.checker.close(path)


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def saved(params: types.DidSaveTextDocumentParams) -> None:
    if path := _path(params.text_document.uri):
        server.checker.saved(path, is_new=True)


@server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def changed_on_disk(params: types.DidChangeWatchedFilesParams) -> None:
    for change in params.changes:
        if path := _path(change.uri):
            server.checker.saved(path, is_new=change.type == types.FileChangeType.Created)


@server.feature(types.TEXT_DOCUMENT_COMPLETION)
def completion(params: types.CompletionParams) -> list[types.CompletionItem]:
    path, line = _path(params.text_document.uri), params.position.line
    if path is None or not server.checker.is_spec_text(path):
        return []
    text = server.checker.texts[real_path(path)]
    cursor = typing_at(text.lines, line, text.column(params.position))
    if cursor is None:
        return []
    colon = "" if text.line(line).startswith(":", cursor.end) else ": "
    replaced = text.range(line, cursor.start, cursor.end)
    return [
        types.CompletionItem(
            printable(offer.word),
            kind=_KINDS[offer.kind],
            documentation=_plain(offer.meaning),
            text_edit=types.TextEdit(replaced, printable(offer.word) + colon * (offer.kind == "key")),
        )
        for offer in dict.fromkeys(keys.offers(cursor, _sections(path, cursor)))
    ]


@server.feature(types.TEXT_DOCUMENT_HOVER)
@server.thread()  # It may run a task's probes.
def hover(params: types.HoverParams) -> types.Hover | None:
    path, checker = _path(params.text_document.uri), server.checker
    if path is None or (spec := checker.spec_of(path)) is None:
        return None
    texts, cursor, task = checker.texts, _cursor(path, params.position), None
    if not server.checker.is_spec_text(path):
        line = params.position.line + 1
        task = replies.task_of_row(checker.resolution(spec, texts), texts, real_path(path), line)
    elif cursor is None:
        return None
    elif meaning := keys.meaning(cursor, _sections(path, cursor)):
        return types.Hover(_plain(meaning))
    elif len(cursor.keys) > 2 and cursor.keys[0] == "tasks" and isinstance(cursor.keys[1], int):
        task = replies.task_of_entry(checker.resolution(spec, texts), cursor.keys[1])
    return types.Hover(_plain(replies.replies_text(task, checker.run_code))) if task else None


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
def definition(params: types.DefinitionParams) -> list[types.Location]:
    path = _path(params.text_document.uri)
    if path is None or (cursor := _cursor(path, params.position)) is None:
        return []
    found = definitions(cursor, Location(str(path)), _sections(path, cursor))
    return [server.checker.texts.location(at) for at in found]


@server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
def quick_fixes(params: types.CodeActionParams) -> list[types.CodeAction]:
    uri, asked = params.text_document.uri, params.range
    path = _path(uri)
    return [
        types.CodeAction(
            title,
            types.CodeActionKind.QuickFix,
            [problem.shown],
            is_preferred=len(problem.fixes) == 1,
            edit=types.WorkspaceEdit({uri: [edit]}),
        )
        for problem in (server.checker.problems_in(real_path(path)) if path else ())
        if asked.start.line <= problem.shown.range.start.line <= asked.end.line
        for title, edit in problem.fixes
    ]


def _path(uri: str) -> Path | None:
    """None for a text that has no file, and so no folder for its paths."""
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return Path(path) if path else None


def _plain(text: str) -> types.MarkupContent:
    """Users' text must not act as Markdown. Helix reads everything as Markdown, and says so."""
    of_text = server.client_capabilities.text_document
    formats = of_text and of_text.hover and of_text.hover.content_format
    if not (text and formats) or types.MarkupKind.PlainText in formats:
        return types.MarkupContent(types.MarkupKind.PlainText, printable(text))
    fence = "```" + max(re.findall("`+", text), key=len, default="")
    return types.MarkupContent(types.MarkupKind.Markdown, f"{fence}text\n{printable(text)}\n{fence}")


def _cursor(path: Path, position: types.Position) -> Cursor | None:
    if not server.checker.is_spec_text(path):
        return None
    text = server.checker.texts[real_path(path)]
    return cursor_at(text.lines, position.line, text.column(position))


def _sections(path: Path, cursor: Cursor) -> PlacedDict:
    """The named graders, roles and judges that the file may use."""
    sections = PlacedDict()
    spec = server.checker.spec_of(path)
    top = spec.path if spec else path
    with (
        reading_from({**server.checker.texts.unsaved, real_path(path): cursor.source}),
        suppress(CujspecError),
    ):
        sections.update(with_includes(top, read_document(top, []), Reader())[0])
    return sections
