package io.reverbs.samples.doctor;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigOrigin;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.ConfigResolveOptions;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads the {@code reverbs} block of a file. */
final class ConfigFile {
    private static final String ROOT = "reverbs";
    private static final String FORM = "the file is UTF-8 with LF or CRLF line ends";

    private ConfigFile() {}

    /**
     * Empty for a Pekko configuration that leaves Reverbs at its defaults.
     *
     * @throws IllegalArgumentException with the cause and the remedy, and with no text from the file
     */
    static Config read(Path file) {
        if (!Files.exists(file) || Files.isDirectory(file)) {
            throw new IllegalArgumentException(file + ": no such file; give --config the path of a HOCON file");
        }
        try {
            Config parsed = ConfigFactory.parseFile(
                    file.toFile(), ConfigParseOptions.defaults().setAllowMissing(false));
            if (!parsed.root().containsKey(ROOT) && !parsed.root().containsKey("pekko")) {
                throw new IllegalArgumentException(
                        file + " has no 'reverbs' block; check its spelling, and that " + FORM);
            }
            if (!parsed.root().containsKey(ROOT)) {
                return ConfigFactory.empty();
            }
            // The rest of the file may well need variables that only its own host has.
            return parsed.withFallback(ConfigFactory.defaultReference())
                    .resolve(ConfigResolveOptions.defaults().setAllowUnresolved(true))
                    .withOnlyPath(ROOT)
                    .resolve();
        } catch (ConfigException.IO unreadable) {
            throw new IllegalArgumentException(file + " or a file that it requires cannot be read: "
                    + unreadable.getCause() + "; check the path and the permissions");
        } catch (ConfigException.UnresolvedSubstitution unset) {
            throw new IllegalArgumentException(place(file, unset)
                    + ": a ${...} has no value; set that environment variable, or write ${?...} if it is optional");
        } catch (ConfigException malformed) {
            // The parser's own message quotes the text around the error, which may be a secret.
            throw new IllegalArgumentException(place(file, malformed)
                    + ": syntax error; check the braces, put quotes around text with punctuation, and see that "
                    + FORM);
        }
    }

    private static String place(Path file, ConfigException failure) {
        ConfigOrigin origin = failure.origin();
        return origin == null || origin.filename() == null || origin.lineNumber() < 0
                ? file.toString()
                : origin.filename() + ", line " + origin.lineNumber();
    }
}
