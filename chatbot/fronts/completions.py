"""OpenAI's chat completions, so that existing front ends can talk to a bot."""

import json
import re
import time
import uuid
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from chatbot.bot import Bot
from chatbot.dialogue.response import Response
from chatbot.text.corpus import message_text

MODEL = "chatbot"
REPLAYED = 8


class Turn(BaseModel):
    role: str
    content: str | list[dict[str, Any]] | None = None


class Completion(BaseModel):
    """Sampling options and the like are accepted and ignored."""

    messages: list[Turn]
    stream: bool | None = False
    stream_options: dict[str, Any] | None = None
    topic: str | None = None


def respond(bot: Bot, request: Completion) -> tuple[str, Response] | None:
    """Replay the person's last few messages, so that the server need remember nothing."""
    said = [message_text(turn.content) for turn in request.messages if turn.role == "user"][-REPLAYED:]
    conversation = bot.conversation(topic=request.topic)
    return (said[-1], [conversation.say(message) for message in said][-1]) if said else None


def _envelope(kind: str) -> dict[str, Any]:
    return {"id": f"chatcmpl-{uuid.uuid4().hex}", "object": kind, "created": int(time.time()), "model": MODEL}


def _usage(question: str, text: str) -> dict[str, int]:
    """Words stand in for tokens."""
    asked, said = len(question.split()), len(text.split())
    return {"prompt_tokens": asked, "completion_tokens": said, "total_tokens": asked + said}


def whole(question: str, text: str) -> dict[str, Any]:
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
    return {**_envelope("chat.completion"), "choices": [choice], "usage": _usage(question, text)}


def events(question: str, text: str, with_usage: bool) -> Iterator[str]:
    envelope = _envelope("chat.completion.chunk")
    deltas = [
        {"role": "assistant", "content": ""},
        *({"content": line} for line in re.findall(r"[^\n]*\n|[^\n]+", text)),
        {},
    ]
    chunks: list[dict[str, Any]] = [
        {"choices": [{"index": 0, "delta": d, "finish_reason": None if d else "stop"}]} for d in deltas
    ]
    chunks += [{"choices": [], "usage": _usage(question, text)}] if with_usage else []
    yield from (f"data: {json.dumps(envelope | chunk)}\n\n" for chunk in chunks)
    yield "data: [DONE]\n\n"
