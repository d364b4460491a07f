"""The little of protobuf that the plugin protocol needs."""

from collections import defaultdict


def encode(fields: dict[int, bytes]) -> bytes:
    return b"".join(
        _varint(number << 3 | 2) + _varint(len(value)) + value for number, value in fields.items()
    )


def _varint(number: int) -> bytes:
    encoded = bytearray()
    while number > 0x7F:
        encoded.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*encoded, number])


def _read_varint(data: bytes, at: int) -> tuple[int, int]:
    number = shift = 0
    while data[at] & 0x80:
        number |= (data[at] & 0x7F) << shift
        shift += 7
        at += 1
    return number | data[at] << shift, at + 1


class Message:
    """A decoded message. The protocol has only varints and fields with a length."""

    def __init__(self, data: bytes) -> None:
        self.numbers: dict[int, int] = {}
        self.chunks: defaultdict[int, list[bytes]] = defaultdict(list)
        at = 0
        while at < len(data):
            tag, at = _read_varint(data, at)
            value, at = _read_varint(data, at)
            if tag & 7 == 0:
                self.numbers[tag >> 3] = value
            else:
                self.chunks[tag >> 3].append(data[at : at + value])
                at += value

    def number(self, field: int) -> int:
        return self.numbers.get(field, 0)

    def chunk(self, field: int) -> bytes:
        return b"".join(self.chunks[field])

    def text(self, field: int) -> str:
        return self.chunk(field).decode(errors="replace")

    def messages(self, field: int) -> list["Message"]:
        return [Message(chunk) for chunk in self.chunks[field]]
