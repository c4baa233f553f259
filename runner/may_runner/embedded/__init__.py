"""The edge on this computer: uvicorn, SQLite and a folder. For trying May without an account."""
