import http.client
import json
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import openai
import pytest
from conftest import command, knowledge

TOKEN = "a-long-test-token"


@contextmanager
def serving(*options):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def call(path, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
        sent = body if isinstance(body, bytes | None) else json.dumps(body)
        connection.request("POST" if body else "GET", path, sent, {"Content-Type": "application/json", **headers})
        response = connection.getresponse()
        return response.status, json.loads(response.read())

    call.port = port
    with subprocess.Popen(command("serve", "--port", port, *options)) as process:
        try:
            while process.poll() is None:
                with suppress(OSError):
                    if call("/health")[0] == 200:
                        break
                time.sleep(0.05)
            yield call
        finally:
            process.terminate()


def test_ask_sees_edits_and_feedback_changes_nothing(bot, tmp_path):
    with serving() as call:
        status, reply = call("/ask", {"question": "I forgot my password"})
        assert (status, reply["answer"], reply["source"]["file"]) == (200, "Choose Forgot password.", "faq.csv")
        bot.edit(2, answer="Call us.")
        assert [r["answer"] for r in call("/ask", {"questions": ["I forgot my password", ""]})[1]["replies"]] == [
            "Call us.",
            None,
        ]
        before = knowledge(bot)
        assert call("/feedback", {"kind": "teach", "question": "Is it free?", "answer": "Yes."})[0] == 202
        assert call("/feedback", {"kind": "good", "question": "x", "id": 99})[0] == 400
    assert knowledge(bot) == before and len(bot.review.pending()) == 1
    assert not (tmp_path / "data").exists()


def test_the_openai_client_holds_a_conversation_with_any_worker(bot):
    bot.edit(4, follow_ups=["Where is my order?", "Gift cards -> Do you sell gift cards?"])
    with serving("--workers", 2, "--token", TOKEN) as call:
        client = openai.OpenAI(base_url=f"http://127.0.0.1:{call.port}/v1", api_key=TOKEN)
        (model,) = client.models.list()
        messages = [{"role": "system", "content": "Be nice."}, {"role": "user", "content": "How do I return an item?"}]
        first = client.chat.completions.create(model=model.id, messages=messages, temperature=0).choices[0].message
        assert first.content == "Use the prepaid label.\n  1. Where is my order?\n  2. Gift cards"
        messages += [first, {"role": "user", "content": [{"type": "text", "text": "2"}]}]
        chunks = list(client.chat.completions.create(model=model.id, messages=messages, stream=True))
        assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == "Yes, from $10."
        assert chunks[-1].choices[0].finish_reason == "stop"
        with pytest.raises(openai.AuthenticationError):
            client.with_options(api_key="wrong").models.list()


def test_foreign_oversized_and_malformed_requests_are_refused(bot, refused):
    with serving("--allow-origin", "https://shop.example") as call:
        question = {"question": "hello"}
        assert call("/ask", question, Host="other.example")[0] == 403
        assert call("/ask", question, Origin="https://other.example")[0] == 403
        assert call("/ask", question, Origin="https://shop.example")[0] == 200
        assert call("/ask", {"question": "x" * (1 << 20)})[0] == 413
        assert [call("/ask", body)[0] for body in (b"{oops", {"question": 5}, {"other": 1}, b"[" * 99_999)] == [400] * 4
        assert call("/ask", b'{"question": "\\ud800"}')[0] == 200
        assert call("/ask", {"question": "hello", "topic": "none"})[0] == 400
        assert "cannot listen" in refused("serve", "--port", call.port)


def test_no_reply_has_a_path_of_the_servers_disk(bot, tmp_path):
    with serving() as call:
        replies = [
            call("/ask", {"question": "opening hours"}),
            call("/feedback", {"kind": "good", "question": "x", "id": 99}),
        ]
        shutil.rmtree(bot.folder)
        replies += [call("/ask", {"question": "hours"}), call("/feedback", {"kind": "good", "question": "x", "id": 1})]
    assert [status for status, _ in replies] == [200, 400, 503, 503] and tmp_path.name not in str(replies)


def test_an_address_beyond_loopback_needs_a_token(bot, refused):
    assert "needs a token" in refused("serve", "--host", "0.0.0.0")
