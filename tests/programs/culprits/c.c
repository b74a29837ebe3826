/* Writes a picture as PNG, and reads it back. */
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_ONLY_PNG
#include "stb_image.h"
#include "stb_image_write.h"

enum { SIDE = 96, CHANNELS = 3 };

int main(void)
{
    static unsigned char pixels[SIDE * SIDE * CHANNELS];
    for (unsigned i = 0; i < sizeof pixels; i++)
        pixels[i] = i % 7 * (i / 300) + i * i % 5;
    int size, width, height, channels;
    unsigned char *png = stbi_write_png_to_mem(pixels, 0, SIDE, SIDE, CHANNELS, &size);
    unsigned char *again = stbi_load_from_memory(png, size, &width, &height, &channels, 0);
    return memcmp(pixels, again, sizeof pixels) != 0;
}
