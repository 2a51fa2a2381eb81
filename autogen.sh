#!/bin/sh
# Makes ./configure in a checkout. A release archive already has it.
set -e
cd "$(dirname "$0")"
mkdir -p m4
exec autoreconf --install
