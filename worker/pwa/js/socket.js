const PING_MS = 25_000;

/**
 * Keeps a socket open. Its opening and closing count as rings, since either may hide a missed one.
 * @param {(frame: any) => void} onFrame
 * @returns {() => void} closes it for good
 */
export function listen(onFrame) {
  let pause = 500;
  let hangUp = () => {};

  function open() {
    const socket = new WebSocket(`${location.origin.replace("http", "ws")}/api/socket`);
    let heard = true;
    // A phone that changed networks leaves a socket that looks open and says nothing.
    const pinger = setInterval(() => {
      if (!heard || socket.readyState !== WebSocket.OPEN) return reopen();
      heard = false;
      socket.send("ping");
    }, PING_MS);

    hangUp = () => {
      clearInterval(pinger);
      socket.onclose = socket.onmessage = null;
      socket.close();
    };
    socket.onopen = () => {
      pause = 500;
      onFrame({ type: "ring" });
    };
    socket.onmessage = ({ data }) => {
      heard = true;
      if (data !== "pong") onFrame(JSON.parse(data));
    };
    socket.onclose = reopen;
  }

  function reopen() {
    hangUp();
    const timer = setTimeout(open, pause);
    hangUp = () => clearTimeout(timer);
    pause = Math.min(pause * 2, 10_000);
    onFrame({ type: "ring" });
  }

  open();
  return () => hangUp();
}
