"""This folder makes the terminal a chat. It is the operator's own, so it needs no `PlatformSpec`."""
