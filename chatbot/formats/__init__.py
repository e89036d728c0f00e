"""Readers for QA files and chat logs, and export."""
