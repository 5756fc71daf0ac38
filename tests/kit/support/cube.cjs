const { serveCube } = require('windrow/worker');

serveCube((feed, position) => feed && { ...feed, subscribe: () => ({ after: position() ?? 0 }) });
