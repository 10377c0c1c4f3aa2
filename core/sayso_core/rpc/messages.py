"""Reading a protobuf message as plain values."""

from typing import Any

from google.protobuf.message import Message


def fields_of(message: Message) -> dict[str, Any]:
    """Every field by name, nested messages too. An optional field that is not set is None.

    Protobuf's own JSON form would turn 64-bit integers into strings and leave fields out.
    """
    fields: dict[str, Any] = {}
    for field in message.DESCRIPTOR.fields:
        value = getattr(message, field.name)
        if field.is_repeated:
            value = [fields_of(item) for item in value] if field.message_type else list(value)
        elif field.has_presence and not message.HasField(field.name):
            value = None
        elif field.message_type:
            value = fields_of(value)
        fields[field.name] = value
    return fields
