/** Steps of the build that make the jars. They are in none of them. */
@NullMarked
package org.braidmpi.dist;

import org.jspecify.annotations.NullMarked;
