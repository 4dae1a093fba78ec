"""The leaderboard as one HTML page that works offline, with JSON and Markdown beside it."""
