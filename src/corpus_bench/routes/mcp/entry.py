"""The key `mcp` of a subject."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, model_validator

from corpus_bench.inputs.model import Mistake, Model, Text, typed
from corpus_bench.routes import placeholders
from corpus_bench.routes.entry import Capture, Launched, Regex

if TYPE_CHECKING:
    from corpus_bench.routes.route import Route
    from corpus_bench.routes.stage import Stage

_OWN_ADDRESSES = ("127.0.0.1:{listen_port}", "localhost:{listen_port}")


class ToolCall(Model):
    tool: Text
    args: Annotated[dict[str, Any], BeforeValidator(typed)] = Field(default_factory=dict)


class ReadCall(ToolCall):
    when: Regex = Field(
        r"(?i)^(select|show|explain|values|table)\b", description="The statements sent this way."
    )


class ConfirmCall(ToolCall):
    capture: Regex = Field(description="Finds {capture} in a reply; no match, no confirm call.")


class ReplyRule(Model):
    means: Literal["ok", "error", "refused", "warning"]
    match: Regex | None = Field(None, description="Searched for in the reply's text.")
    is_error: bool | None = Field(None, description="Marked as an error, or raised as one.")


class Mcp(Launched):
    url: Text | None = Field(None, description="For streamable HTTP. Default: stdio.")
    headers: dict[str, str] = Field(default_factory=dict)
    protocol: Literal["auto", "legacy"] = "auto"
    connections: int = Field(0, ge=0, description="How many its pool opens before it is ready.")
    call: ToolCall
    read: ReadCall | None = None
    confirm: ConfirmCall | None = None
    replies: list[ReplyRule] = Field(min_length=1, description="The first rule that fits is used.")
    rows: Capture | None = Field(None, description="The row count that is its account of a write.")
    sqlstate: Capture | None = None

    rules_key: ClassVar[str] = "replies"
    templated: ClassVar[tuple[str, ...]] = (*Launched.templated, "url", "headers")

    @model_validator(mode="after")
    def _usable(self) -> Self:
        for key, call in self.calls.items():
            placeholders.check(call.args, (*placeholders.CELL_NAMES, "sql", "capture"), key, "args")
            if key != "confirm" and "sql" not in placeholders.names_in(call.args):
                remedy = 'Add an argument such as sql: "{sql}".'
                raise Mistake("no argument carries the statement", remedy, key)
        if self.url and urlsplit(self.url).netloc not in _OWN_ADDRESSES:
            remedy = "Write it like http://127.0.0.1:{listen_port}/mcp."
            raise Mistake("the server must be on loopback, at {listen_port}", remedy, "url")
        return self

    @property
    def calls(self) -> dict[str, ToolCall]:
        """Each call that the entry describes, by its key."""
        return {key: call for key in ("call", "read", "confirm") if (call := getattr(self, key))}

    def templates(self) -> Iterator[placeholders.Located]:
        yield from super().templates()
        for key, call in self.calls.items():
            yield from placeholders.texts_in(call.args, key, "args")

    def means_placeholder(self, located: placeholders.Located) -> bool:
        at, text = located
        return at[0] in self.calls and text[1:-1] in placeholders.INTENT_NAMES

    def route(self, stage: "Stage") -> "Route":
        from corpus_bench.routes.mcp.route import McpRoute

        return McpRoute(stage, self)

    @property
    def counts_rows(self) -> bool:
        return self.rows is not None
