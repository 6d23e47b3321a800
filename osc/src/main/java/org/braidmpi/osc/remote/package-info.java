/**
 * Put, get and atomics on a peer's memory over any transport: by RDMA where the route has it, and otherwise as messages
 * that the peer's progress answers.
 */
@NullMarked
package org.braidmpi.osc.remote;

import org.jspecify.annotations.NullMarked;
