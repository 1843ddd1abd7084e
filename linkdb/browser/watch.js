// Runs in a page before its own scripts: keeps it in its tab, and tells whether it has more to come.
(() => {
  const LONGEST_TIMER = 2000;
  // A timer set by a timer set by a timer, and so on, is an animation or a poll.
  const DEEPEST_TIMER = 4;

  const later = setTimeout.bind(window);
  const timers = new Set();
  let depth = 0;
  let changes = 0;
  let leavesFor = null;

  for (const name of ["setTimeout", "setInterval"]) {
    const set = window[name];
    window[name] = (callback, delay, ...rest) => {
      if (typeof callback !== "function") return set(callback, delay, ...rest);
      const own = depth + 1;
      const id = set(() => {
        timers.delete(id);
        depth = own;
        // Reset after the promises that the callback resolves, so that `await sleep()` in a loop is a chain too.
        later(() => (depth = 0));
        callback.apply(window, rest);
      }, delay);
      if (own <= DEEPEST_TIMER && !(delay > LONGEST_TIMER)) timers.add(id);
      return id;
    };
  }
  for (const name of ["clearTimeout", "clearInterval"]) {
    const clear = window[name];
    window[name] = (id) => {
      timers.delete(id);
      clear(id);
    };
  }

  // Text and styles hold no links, so a ticking clock is not a change.
  const observer = new MutationObserver((records) => {
    const adds = (record) => [...record.addedNodes].some((node) => node.nodeType === Node.ELEMENT_NODE);
    if (records.some((record) => record.type === "attributes" || adds(record))) changes++;
  });
  const watch = (root) =>
    observer.observe(root, { subtree: true, childList: true, attributeFilter: ["href", "src", "id"] });
  watch(document);
  let hasShadows = false;
  const attachShadow = Element.prototype.attachShadow;
  Element.prototype.attachShadow = function (options) {
    const root = attachShadow.call(this, options);
    hasShadows = true;
    watch(root);
    return root;
  };

  navigation.addEventListener("navigate", (event) => {
    if (event.destination.sameDocument) return;
    event.preventDefault();
    // A form's action is not a link, and a meta refresh is one already.
    const form = event.formData || event.sourceElement?.closest("form");
    if (!form && event.navigationType !== "reload" && !document.querySelector("meta[http-equiv=refresh i]"))
      leavesFor = event.destination.url;
  });
  window.open = () => null;
  window.close = window.print = () => {};
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport"]) delete window[name];

  // After history.pushState, relative links no longer start from the address that was asked for.
  const fixBase = (url) => {
    if (location.href.split("#")[0] === url || !document.head) return;
    const href = document.baseURI;
    const base = document.querySelector("base[href]") ?? document.head.appendChild(document.createElement("base"));
    base.setAttribute("href", href);
  };

  const SHOWN = "img, svg, canvas, video, audio, iframe, embed, object, input, button";
  Object.defineProperty(window, "__linkdb", {
    value: {
      state: () => [document.readyState === "complete", timers.size > 0, changes],
      conclude(url) {
        fixBase(url);
        return {
          size: document.documentElement?.outerHTML.length ?? 0,
          blank: !(hasShadows || document.body?.innerText.trim() || document.querySelector(SHOWN)),
          leaves_for: leavesFor,
        };
      },
    },
  });
})();
