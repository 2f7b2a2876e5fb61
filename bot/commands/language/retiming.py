from bot.commands.drafts.editor_timing import amended as completed  # SHIM

__all__ = ["completed"]
