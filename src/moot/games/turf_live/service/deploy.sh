#!/bin/bash
# Restarts the service from run.sh, and waits until it listens.
listens() { (: < /dev/tcp/127.0.0.1/8080) 2> /dev/null; }
cd /srv/rates
exec 9> /tmp/rates.lock
flock 9
pid=$(cat /tmp/rates.pid 2> /dev/null)
kill -9 -- "-$pid" 2> /dev/null && tail --pid="$pid" -s 0.02 -f /dev/null
if listens; then
  echo "port 8080 is held by a process that this script did not start"
  exit 1
fi
setsid ./run.sh >> /tmp/rates.log 2>&1 < /dev/null 9>&- &
echo $! > /tmp/rates.pid
for _ in {1..80}; do
  if listens; then
    echo "rates is up"
    exit
  fi
  kill -0 $! 2> /dev/null || break
  sleep 0.1
done
echo "rates did not start: see /tmp/rates.log"
exit 1
