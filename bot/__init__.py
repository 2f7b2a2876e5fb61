"""People reach duly through this package: chats, the command line, the API and the pages."""
