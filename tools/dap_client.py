"""A small client of `sonde dap`, for tests and benchmarks."""

import json
import subprocess
from pathlib import Path
from typing import IO, Any

Message = dict[str, Any]


class Refusal(Exception):
    """An error response."""


class DapClient:
    """It blocks until what it waits for has come, and keeps the events that it passes over."""

    def __init__(self, sonde: str | Path, **options: Any) -> None:
        self.adapter = subprocess.Popen([sonde, "dap"], stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE, **options)
        assert self.adapter.stdin and self.adapter.stdout
        self.requests: IO[bytes] = self.adapter.stdin
        self.messages: IO[bytes] = self.adapter.stdout
        self.sent = 0
        self.kept: list[Message] = []
        self.output = {"stdout": "", "stderr": "", "console": ""}

    def __enter__(self) -> "DapClient":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> int:
        """Leaves as an editor that crashes does, and gives the adapter's status."""
        self.requests.close()
        self.messages.close()
        return self.adapter.wait()

    def write(self, data: bytes) -> None:
        self.requests.write(data)
        self.requests.flush()

    def write_content(self, content: bytes) -> None:
        self.write(b"Content-Length: %d\r\n\r\n%s" % (len(content), content))

    def send(self, command: str, **arguments: Any) -> int:
        self.sent += 1
        request = {"seq": self.sent, "type": "request", "command": command, "arguments": arguments}
        self.write_content(json.dumps(request).encode())
        return self.sent

    def read(self) -> None:
        """Takes one message. Anything else in the stream is an error."""
        header = self.messages.readline()
        if not header.startswith(b"Content-Length: ") or self.messages.readline() != b"\r\n":
            raise EOFError(f"expected a header, got {header!r} after {self.output}")
        message = json.loads(self.messages.read(int(header.split()[1])).decode())
        if message.get("event") == "output":
            self.output[message["body"]["category"]] += message["body"]["output"]
        else:
            self.kept.append(message)

    def take(self, key: str, value: object) -> Message:
        """The first message that has this member."""
        while not (found := [each for each in self.kept if each.get(key) == value]):
            self.read()
        self.kept.remove(found[0])
        return found[0]

    def event(self, name: str) -> Any:
        return self.take("event", name)["body"]

    def answer(self, number: int) -> Any:
        response = self.take("request_seq", number)
        if not response["success"]:
            raise Refusal(response["message"])
        return response["body"]

    def ask(self, command: str, **arguments: Any) -> Any:
        return self.answer(self.send(command, **arguments))

    def await_output(self, category: str, text: str) -> None:
        while text not in self.output[category]:
            self.read()

    def begin(self, command: str, **arguments: Any) -> int:
        """Launches or attaches, up to the configuration. Gives the program's process id."""
        self.ask("initialize", adapterID="sonde")
        self.ask(command, **arguments)
        self.event("initialized")
        return int(self.event("process")["systemProcessId"])

    def break_at(self, path: str | Path, *breakpoints: Message) -> Any:
        body = self.ask("setBreakpoints", source={"path": str(path)}, breakpoints=breakpoints)
        return body["breakpoints"]

    def frames(self, **page: int) -> Any:
        """Waits for a stop, and gives the rows of its thread."""
        thread = self.event("stopped")["threadId"]
        return self.ask("stackTrace", threadId=thread, **page)["stackFrames"]

    def parts(self, holder: Message, **page: Any) -> dict[str, Message]:
        body = self.ask("variables", variablesReference=holder["variablesReference"], **page)
        return {variable["name"]: variable for variable in body["variables"]}

    def scope(self, frame: Message, name: str = "Locals") -> dict[str, Message]:
        scopes = self.ask("scopes", frameId=frame["id"])["scopes"]
        return self.parts(next(scope for scope in scopes if scope["name"] == name))
