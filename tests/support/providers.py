"""How providers say no, in the shapes that their docs and sources give."""

import json

from tests.support.model_server import Reply

SOON = {"Retry-After-Ms": 1}


def error(status, message, **fields):
    body = json.dumps({"error": {"message": message} | fields})
    return Reply(status=status, body=body, headers=SOON)


def in_a_choice(**fields):
    choice = {"finish_reason": "error", "message": {"content": '{"verd'}} | fields
    return Reply(body=json.dumps({"choices": [choice]}), headers=SOON)


AZURE_FILTER = error(400, "The response was filtered", code="content_filter", param="prompt")
# The item's own words come back, and must not be taken for the server's.
_FLAGGED = {"reasons": ["violence"], "flagged_input": "The maximum context length of a war"}
OPENROUTER_FILTER = error(403, "It requires moderation", code=403, metadata=_FLAGGED)
OPENAI_TOO_LONG = error(400, "Reduce the messages", code="context_length_exceeded")
NO_QUOTA = error(429, "You exceeded your current quota", type="insufficient_quota", code=None)


def reasoning_model(otherwise):
    """OpenAI names one refused field at a time."""

    def reply(request):
        if "max_tokens" in request:
            message = "Unsupported parameter: 'max_tokens' is not supported with this model. "
            message += "Use 'max_completion_tokens' instead."
            return error(400, message, param="max_tokens", code="unsupported_parameter")
        if request.get("temperature", 1) != 1:
            message = "Unsupported value: 'temperature' does not support 0 with this model."
            return error(400, message, param="temperature", code="unsupported_value")
        if "top_p" in request:
            message = "Unsupported parameter: 'top_p' is not supported with this model."
            return error(400, message, param="top_p", code="unsupported_parameter")
        return otherwise(request) if callable(otherwise) else otherwise

    return reply


def enum_values(request):
    values = []
    text = json.dumps(request["response_format"])
    json.loads(text, object_hook=lambda node: values.extend(node.get("enum", ())))
    return values


def strict_model(otherwise):
    message = 'Invalid schema: " is not allowed in string literals for structured outputs'
    return lambda request: (
        error(400, message, param="response_format")
        if any(set(str(value)) & set('"\n') for value in enum_values(request))
        else otherwise
    )


def gemini(otherwise):
    message = "* response_schema.properties[score].enum: only allowed for STRING type"
    body = json.dumps([{"error": {"code": 400, "message": message, "status": "INVALID_ARGUMENT"}}])
    return lambda request: (
        otherwise
        if all(isinstance(value, str) for value in enum_values(request))
        else Reply(status=400, body=body)
    )


def seen_by_ollama(request, room):
    """It keeps the system's messages and the last, and as many before that as fit."""
    system = [m["content"] for m in request["messages"] if m["role"] == "system"]
    others = [m["content"] for m in request["messages"] if m["role"] != "system"]
    while len(others) > 1 and len("".join(system + others)) > room:
        others.pop(0)
    return "".join(system + others)
