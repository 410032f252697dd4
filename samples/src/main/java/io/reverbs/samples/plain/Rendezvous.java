package io.reverbs.samples.plain;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options that both samples take. */
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
public final class Rendezvous {
    @Spec(Spec.Target.MIXEE)
    CommandSpec command;

    @ArgGroup(multiplicity = "1")
    Role role;

    @Option(names = "-a", required = true, paramLabel = "ADDRESS", description = "The server's address.")
    InetAddress host;

    public boolean isServer() {
        return role.server;
    }

    public InetSocketAddress address(int port) {
        requireWithin("-p", port, isServer() ? 0 : 1, 65_535);
        return new InetSocketAddress(host, port);
    }

    public void requireWithin(String option, int value, int least, int most) {
        if (value < least || value > most) {
            throw new ParameterException(
                    command.commandLine(), option + " takes " + least + " to " + most + ", not " + value);
        }
    }

    public void say(String line) {
        command.commandLine().getOut().println(line);
        command.commandLine().getOut().flush();
    }

    /** One of the two. */
    static final class Role {
        @Option(names = "-s", required = true, description = "Be the server: serve one client, then exit.")
        boolean server;

        @Option(names = "-c", required = true, description = "Be the client.")
        boolean client;
    }
}
