const TICK_MS = 50;
/** A shorter hold-up, or one that is a smaller share of the call, is noise. */
const LEAST_STALL = { ms: 250, share: 0.1 };

let running = 0;
let timer: NodeJS.Timeout | undefined;
let lastTick = 0;
/** How long the process has been held up, in all, while calls were being timed. */
let stalledMs = 0;

function tick(): void {
  const now = performance.now();
  if (now - lastTick > TICK_MS + LEAST_STALL.ms) stalledMs += now - lastTick - TICK_MS;
  lastTick = now;
}

/**
 * Times a call. While the laptop sleeps, or the event loop is blocked, a reply may lie unread for any part of that
 * time, so the latency is then unknown.
 */
export async function timed<Result>(
  call: () => Promise<Result>,
): Promise<{ result: Result; latencyMs: number | null }> {
  if (running++ === 0) {
    lastTick = performance.now();
    timer = setInterval(tick, TICK_MS).unref();
  }
  tick();
  const [started, stalledBefore] = [lastTick, stalledMs];
  try {
    const result = await call();
    tick();
    const elapsed = lastTick - started;
    return { result, latencyMs: stalledMs - stalledBefore > LEAST_STALL.share * elapsed ? null : Math.round(elapsed) };
  } finally {
    if (--running === 0) clearInterval(timer);
  }
}
