// Reads a class file, and writes it again.
import asm.ClassReader;
import asm.ClassWriter;

public class Java {
    public static void main(String[] arguments) throws java.io.IOException {
        byte[] bytes = java.nio.file.Files.readAllBytes(java.nio.file.Path.of("classes/asm/ClassReader.class"));
        for (int i = 0; i < 12; i++) {
            ClassWriter writer = new ClassWriter(0);
            new ClassReader(bytes).accept(writer, 0);
            writer.toByteArray();
        }
    }
}
