"""Drives an MCP server with the official client: ask_server.py COMMAND...

The server's folder holds the pair that scripts/sample-pair makes.
"""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters

PAIR = {"reference": "ref.y4m", "distorted": "dis.mp4"}


async def main(program: str, *arguments: str) -> None:
    command = StdioServerParameters(command=program, args=list(arguments), env=dict(os.environ))
    async with Client(command) as client:
        for tool, request, expected in [
            ("list_files", {}, "dis.mp4"),
            ("probe_file", {"path": "dis.mp4"}, "h264"),
            ("score", PAIR, "vmaf_v0.6.1"),
            ("worst_frames", PAIR, "image/png"),
        ]:
            reply = await client.call_tool(tool, request)
            if reply.is_error or expected not in reply.model_dump_json():
                raise SystemExit(f"{tool}: {reply.content}")
            print(f"MCP: {tool} works")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
