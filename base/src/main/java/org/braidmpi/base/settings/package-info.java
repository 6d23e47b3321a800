/** Settings, each declared once with its type, default and help. */
@NullMarked
package org.braidmpi.base.settings;

import org.jspecify.annotations.NullMarked;
