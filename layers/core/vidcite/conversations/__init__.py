"""Chats, their stored messages, analytics and exports."""
