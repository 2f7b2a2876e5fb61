"""Take addresses apart, which no other module does."""

TERMINAL = "terminal"


class Address(str):
    """An address names a place that duly can send to. It is stored, shown and compared as its text.

    Examples are `slack:C123`, `telegram:-100123/7`, `email:alice@example.com`, `webhook:ops` and `terminal`. An account
    such as `slack:U123` is the address of its direct messages. With `#` and a message's id after it, an address names
    that message, and what is sent there is a reply to it.
    """

    __slots__ = ()

    @property
    def platform(self) -> str:
        return self.partition(":")[0]

    @property
    def local(self) -> str:
        """This is what follows the platform's name. Only that platform knows what it means."""
        return self.partition(":")[2]

    @property
    def chat(self) -> str:
        """This is the address without the message that it may name."""
        return self.partition("#")[0]

    @property
    def message_id(self) -> str:
        """This is the id of the message that the address names. It is empty for a whole chat."""
        return self.partition("#")[2]

    def under(self, message_id: str | None) -> str:
        """Return the address of a reply to a message in this chat, or of the chat itself if there is none."""
        return f"{self.chat}#{message_id}" if message_id else self.chat
