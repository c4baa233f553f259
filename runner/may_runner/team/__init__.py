"""Agents and workflows: Markdown files in the brain, or those that ship with May."""
