package io.reverbs.config;

import com.typesafe.config.ConfigUtil;
import com.typesafe.config.ConfigValueType;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;

/** The {@code reverbs.security} block. {@code secrets} maps each principal to its secret, and is never printed. */
public record SecuritySettings(String principal, Map<String, String> secrets, boolean trustedNetwork) {
    private static final int MIN_SECRET_LENGTH = 16;

    public SecuritySettings {
        secrets = new Secrets(secrets);
    }

    static SecuritySettings read(Block block) {
        String principal = block.label("principal");
        Block entries = block.block("secrets");
        Map<String, String> secrets = new TreeMap<>();
        for (String owner : new TreeSet<>(entries.values().root().keySet())) {
            secrets.put(owner, readSecret(entries, owner));
        }
        if (!secrets.isEmpty() && !secrets.containsKey(principal)) {
            block.report(
                    "secrets",
                    ": must hold a secret for this engine's own principal, " + ConfigUtil.quoteString(principal));
        }
        return new SecuritySettings(principal, secrets, block.flag("trusted-network"));
    }

    private static String readSecret(Block entries, String owner) {
        String key = ConfigUtil.joinPath(owner);
        ConfigValueType type = entries.values().getIsNull(key)
                ? ConfigValueType.NULL
                : entries.values().getValue(key).valueType();
        boolean isText = type == ConfigValueType.STRING || type == ConfigValueType.NUMBER;
        String secret = isText ? entries.values().getString(key) : "";
        if (!Block.isLabel(owner)) {
            entries.report(key, ": a principal's name must be " + Block.LABEL_RULE);
        } else if (type == ConfigValueType.OBJECT) {
            entries.report(key, ": must be text, not a block; put quotes around a principal's name that has a dot");
        } else if (secret.length() < MIN_SECRET_LENGTH) {
            entries.report(key, " = <hidden>: must be text of " + MIN_SECRET_LENGTH + " characters or more");
        }
        return secret;
    }
}
