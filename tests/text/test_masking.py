import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatbot.text.privacy import Names, mask, masked_line


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("mail jo.bloggs+x@mail.example.co.uk now", "bloggs"),
        ("我的邮箱是li@example.cn电话13812345678谢谢", "example"),
        ("我的电话13812345678谢谢", "1234"),
        ("call +44 (0)20 7946 0958", "7946"),
        ("call 555.123.4567 or 555-0199", "555"),
        ("card 4111 1111 1111 1111.", "1111"),
        ("IBAN DE89 3704 0044 0532 0130 00", "3704"),
        ("my account number is 48213", "48213"),
        ("it is zero six six nine seven two eight", "seven"),
        ("my password is hunter2!", "hunter2"),
        ("密码是abc123", "abc123"),
        ("my password is sunflower, when do you open?", "sunflower"),
        ("The password has been reset to Tr0ub4dor&3", "ub4dor"),
        ("番号は０９０－１２３４－５６７８", "1234"),
        ("I'm Sarah Connor from 14 Elm Road", "Sarah"),
        ("I'm Sarah Connor from 14 Elm Road", "Elm"),
        ("小明你好", "小明"),
        ("pin 4821", "4821"),
        ("use sk-abcdEFGH1234ijklMNOP", "abcdEFGH"),
        ("My name is Priya Nair and I am lost", "Nair"),
        ("thanks zofia, ask Will", "zofia"),
        ("thanks zofia, ask Will", "Will"),
        ("王小明你好", "小明"),
    ],
)
def test_personal_details_are_masked(text, secret):
    assert secret not in mask(text, Names(["Zofia Will", "王小明"]))


@pytest.mark.parametrize(
    "text",
    [
        "error 0x80070005 and error code 80070005 and ERR-4040123",
        "my iPhone 15 Pro, X200, KB5021233 and RTX 4090",
        "version 10.0.19045 since 2024-03-15 10:30, for $1,299.00",
        "my password is wrong, how do I change my password to something new",
        "Will it fit? It will. Acme Support said so",
    ],
)
def test_codes_and_products_are_not_masked(text):
    assert mask(text, Names(["Will Jones", "Acme Support"])) == text


def marked(example):
    """From "call {555-0199|phone}", the text and how it should be masked."""
    before, _, rest = example.partition("{")
    detail, _, rest = rest.partition("|")
    kind, _, after = rest.partition("}")
    return before + detail + after, f"{before}[{kind}]{after}"


@pytest.mark.parametrize(
    "example",
    [
        "Has order #{771204|number} shipped?",
        "my order {4821|number} is late",
        "order reference: {XK-99-B12|number}, thanks",
        "what about invoice {INV/2023/00417|number}?",
        "the booking code is {QX7P2M|number}",
        "{RR123456785GB|number} has not moved",
        "Bestellnummer {30-44712|number} fehlt",
        "我的订单号是{A88213|number}谢谢",
        "ring {06.1234.5678|phone} or write",
        "ring {1.800.555.0199|phone}",
        "tel {01.42.68.53.00|phone}",
        "send it to {3 station road, york YO1 7HH|address} please",
        "I moved to {221b Baker Street, London|address}. Is that fine?",
        "it is {88 W 42nd St Apt 9, New York, NY 10036|address}",
        "I live at {5 Willow Court|address} and need it today",
        "to {PO Box 4411|address}",
        "do you deliver to {EH1 2NG|address}?",
        "my zip code is {94107|address}",
        "an {Karl-Marx-Allee 3, 10178 Berlin|address} bitte",
        "an {Berliner Straße 7a|address} bitte",
        "naar {Keizersgracht 41, 1015 CS Amsterdam|address}",
        "au {17 avenue Victor Hugo, 75116 Paris|address}",
        "en {Avenida de la Paz 4, Sevilla|address}",
        "a {Via Garibaldi 22, 10122 Torino|address}",
        "адрес: {ул. Гагарина, д. 7, кв. 3|address}",
        "寄到{上海市徐汇区淮海路12号|address}",
        "I was born on the {21st of June 1979|date}.",
        "date of birth: {Oct 9, 1990|date}",
        "my birthday is {09/10/1990|date}.",
        "geboren am {4. März 1985|date}",
        "card exp {04/27|date}",
        "write to {ольга@пример.рф|email} today",
        "write to {jörg@bücher.example|email} today",
        "邮箱：{张伟@例子.中国|email}",
        "Is it in stock? Kind regards,\n{Zoë O'Neill|name}",
        "Is it in stock? Cheers, {Piet van der Berg|name}",
        "Is it in stock? {Laura Henderson|name}",
        "I'm {Mark Whitfield|name}, is it in stock?",
        "hello i am {anil deshpande|name}, is it in stock?",
        "my name is {ade bankole|name} is it in stock",
        "Mi chiamo {Giulia Bianchi|name} e ho un problema",
        "Hi {Will|name}, it is",
        "ask {Zofia Lindqvist|name} about it",
        "it was {Zofia Brown|name}, I think",
        "{Zofia|name} Your parcel left",
        "{@acme|name} Kindle won't start",
        "Mi contraseña es {Le0n|secret} y no funciona",
        "I can't sign in with {Xy7#plum|secret} today",
    ],
)
def test_a_detail_is_masked_whole_and_its_sentence_stays(example):
    text, expected = marked(example)
    assert mask(text, Names(["Zofia"])) == expected


@pytest.mark.parametrize(
    "text",
    [
        "I want to order 10000 labels, and can I order RTX4090 cards?",
        "my order 2 days ago, my order 2024-03-15, my order was 1500 dollars, my invoice is 1299.00",
        "a case 10000mAh and my ticket 2024",
        "Chrome 120.0.6099.109 on 15.03.2024, open 9.00 - 17.30",
        "a PS5 1TB, an M2 8GB and a 2 TB Hard Drive",
        "it is a 5 minute drive, 2 miles down the road",
        "I paid via Windows 10, twice",
        "is there a birthday discount on 4 March 2025?",
        "my name is spelled wrong and my name is not on the card",
        "Hi Team, I'm Locked Out. Sorry, Monday.",
        "Hi, Kindle won't start",
        "Do you ship abroad? New Zealand",
        "Es geht nicht. Vielen Dank",
        "I can't sign in on Windows10",
        "mi contraseña es incorrecta",
    ],
)
def test_ordinary_text_that_looks_like_a_detail_stays(text):
    assert mask(text) == text


def test_the_longer_of_two_unspaced_names_is_masked_whole():
    assert mask("请问欧阳小明在吗", Names(["小明", "欧阳小明"])) == "请问[name]在吗"


@given(st.text())
def test_any_text_becomes_one_line(text):
    line = masked_line(text, Names([text]))
    assert line == " ".join(line.split())


def test_the_placeholders_are_known_without_compiling_the_patterns():
    code = "import sys; from chatbot.text.privacy import PLACEHOLDER; print([m for m in sys.modules if 'privacy' in m])"
    loaded = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout
    assert loaded.strip() == "['chatbot.text.privacy']"
