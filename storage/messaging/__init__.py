"""These are the queries on what is sent to the chats, and on what comes from them."""
