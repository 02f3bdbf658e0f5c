"""The GitHub Action: its inputs, the API client, the comment, and the workflows for users."""
