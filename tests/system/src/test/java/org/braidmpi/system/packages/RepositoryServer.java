package org.braidmpi.system.packages;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Lends this build's local Maven repository over loopback, less any Braid in it. So another Maven, of another user, can
 * fill a repository of its own without downloading it all again, and installs nothing in this one.
 */
final class RepositoryServer implements AutoCloseable {
    private final Path repository =
            Path.of(System.getProperty("localRepository")).normalize();
    private final HttpServer server;

    RepositoryServer() throws IOException {
        // Or each of hundreds of replies waits 40 ms.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        server = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
        server.createContext("/", this::reply);
        server.start();
    }

    /** A settings.xml that asks here first. */
    String settings() {
        String place =
                "<id>lent</id><url>http://127.0.0.1:" + server.getAddress().getPort() + "</url>"
                        + "<releases><checksumPolicy>ignore</checksumPolicy></releases>";
        return """
            <settings>
              <interactiveMode>false</interactiveMode>
              <profiles><profile>
                <id>lent</id>
                <repositories><repository>%1$s</repository></repositories>
                <pluginRepositories><pluginRepository>%1$s</pluginRepository></pluginRepositories>
              </profile></profiles>
              <activeProfiles><activeProfile>lent</activeProfile></activeProfiles>
            </settings>
            """.formatted(place);
    }

    private void reply(HttpExchange exchange) throws IOException {
        try (exchange) {
            Path file = repository
                    .resolve(exchange.getRequestURI().getPath().substring(1))
                    .normalize();
            if (file.startsWith(repository)
                    && !file.startsWith(repository.resolve("org/braidmpi"))
                    && Files.isRegularFile(file)) {
                exchange.sendResponseHeaders(200, Files.size(file));
                Files.copy(file, exchange.getResponseBody());
            } else {
                exchange.sendResponseHeaders(404, -1);
            }
        }
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
