#!/bin/bash
# Sends its own name and its arguments to the team's server, and prints the answer.
exec 3<>/dev/tcp/127.0.0.1/7000 || exit
printf '%s\0' "$(<~/.token)" "${0##*/}" "$1" "$2" "${*:3}" >&3
read -r status <&3
cat <&3
exit "${status:-1}"
