// Draws a scene of scenes.py with Mesa llvmpipe. raster.rs is its twin, and documents the arguments.
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <GL/glext.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const char *VERTEX_SHADER =
    "#version 330 core\n"
    "layout(location = 0) in vec3 position; layout(location = 1) in vec3 normal; layout(location = 2) in vec2 uv;\n"
    "uniform mat4 clip_from_world; uniform vec3 towards; out vec2 coordinates; out vec3 tint;\n"
    "void main() {\n"
    "  vec4 clip = clip_from_world * vec4(position, 1);\n"
    "  gl_Position = vec4(clip.x, -clip.y, clip.w - 2 * clip.z, clip.w);\n"  // top row first, near is -1
    "  coordinates = uv; tint = vec3(0.3 + 0.7 * max(dot(normal, towards), 0));\n"
    "}\n";
static const char *FRAGMENT_SHADER =
    "#version 330 core\n"
    "in vec2 coordinates; in vec3 tint; uniform sampler2D picture; out vec4 colour;\n"
    "void main() { colour = texture(picture, coordinates) * vec4(tint, 1); }\n";

static void require(int holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "llvmpipe: %s\n", what);
        exit(1);
    }
}

static void *take(FILE *file, size_t bytes) {
    void *data = malloc(bytes);
    require(data && fread(data, 1, bytes, file) == bytes, "the scene is cut short");
    return data;
}

static double now(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

static void open_context(void) {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    require(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API), "no EGL display");
    EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    require(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context), "no OpenGL context");
    require(strstr((const char *)glGetString(GL_RENDERER), "llvmpipe") != NULL, "another driver answered");
    fprintf(stderr, "%s\n", glGetString(GL_VERSION));
}

static GLuint make_program(void) {
    GLuint program = glCreateProgram();
    for (int i = 0; i < 2; i++) {
        GLuint shader = glCreateShader(i ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER);
        glShaderSource(shader, 1, i ? &FRAGMENT_SHADER : &VERTEX_SHADER, NULL);
        glCompileShader(shader);
        glAttachShader(program, shader);
    }
    glLinkProgram(program);
    glUseProgram(program);
    return program;
}

static GLuint make_framebuffer(int size, int samples) {
    GLuint framebuffer, buffers[2];
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glGenRenderbuffers(2, buffers);
    for (int i = 0; i < 2; i++) {
        glBindRenderbuffer(GL_RENDERBUFFER, buffers[i]);
        glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples > 1 ? samples : 0, i ? GL_DEPTH_COMPONENT32F : GL_RGBA8, size, size);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, i ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, buffers[i]);
    }
    return framebuffer;
}

static void upload(FILE *scene, uint32_t vertices, uint32_t triangles, uint32_t side) {
    GLuint array, buffers[4], texture;
    glGenVertexArrays(1, &array);
    glBindVertexArray(array);
    glGenBuffers(4, buffers);
    for (int i = 0; i < 3; i++) {
        int floats = i < 2 ? 3 : 2;
        glBindBuffer(GL_ARRAY_BUFFER, buffers[i]);
        glBufferData(GL_ARRAY_BUFFER, vertices * floats * 4, take(scene, vertices * floats * 4), GL_STATIC_DRAW);
        glVertexAttribPointer(i, floats, GL_FLOAT, GL_FALSE, 0, NULL);
        glEnableVertexAttribArray(i);
    }
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffers[3]);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, triangles * 12, take(scene, triangles * 12), GL_STATIC_DRAW);
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, side, side, 0, GL_RGBA, GL_UNSIGNED_BYTE, take(scene, side * side * 4));
    glGenerateMipmap(GL_TEXTURE_2D);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_NEAREST);
}

int main(int count, char **arguments) {
    require(count == 6, "usage: llvmpipe SCENE SIZE SAMPLES SECONDS PICTURES");
    FILE *scene = fopen(arguments[1], "rb"), *pictures = fopen(arguments[5], "wb");
    require(scene && pictures, "cannot open the files");
    int size = atoi(arguments[2]), samples = atoi(arguments[3]);
    uint32_t *header = take(scene, 20), triangles = header[1], views = header[3], blended = header[4];

    open_context();
    GLuint program = make_program(), drawn = make_framebuffer(size, samples);
    GLuint resolved = samples > 1 ? make_framebuffer(size, 1) : drawn;
    upload(scene, header[0], triangles, header[2]);
    glViewport(0, 0, size, size);
    glEnable(GL_CULL_FACE);
    glFrontFace(GL_CW);  // the picture is drawn upside down
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_LEQUAL);
    if (blended) {
        glEnable(GL_BLEND);
        glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    }

    void *pixels = malloc((size_t)size * size * 4);
    for (uint32_t view = 0; view < views; view++) {
        glUniformMatrix4fv(glGetUniformLocation(program, "clip_from_world"), 1, GL_FALSE, take(scene, 64));
        glUniform3fv(glGetUniformLocation(program, "towards"), 1, take(scene, 12));
        double best_wall = 1e9, best_cpu = 1e9, began = now(CLOCK_MONOTONIC);
        // Run -1 compiles the shaders, and does not count towards the time allowed.
        for (int run = -1; run < 3 || now(CLOCK_MONOTONIC) - began < atof(arguments[4]); run++) {
            double wall = now(CLOCK_MONOTONIC), cpu = now(CLOCK_PROCESS_CPUTIME_ID);
            if (run == 0) began = wall;
            glBindFramebuffer(GL_FRAMEBUFFER, drawn);
            glDepthMask(GL_TRUE);
            glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
            glDepthMask(!blended);
            glDrawElements(GL_TRIANGLES, triangles * 3, GL_UNSIGNED_INT, NULL);
            if (resolved != drawn) {
                glBindFramebuffer(GL_DRAW_FRAMEBUFFER, resolved);
                glBlitFramebuffer(0, 0, size, size, 0, 0, size, size, GL_COLOR_BUFFER_BIT, GL_NEAREST);
                glBindFramebuffer(GL_READ_FRAMEBUFFER, resolved);
            }
            glReadPixels(0, 0, size, size, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
            cpu = now(CLOCK_PROCESS_CPUTIME_ID) - cpu;
            wall = now(CLOCK_MONOTONIC) - wall;
            if (cpu < best_cpu) best_cpu = cpu;
            if (wall < best_wall) best_wall = wall;
        }
        require(glGetError() == GL_NO_ERROR, "OpenGL reported an error");
        printf("%f %f\n", best_wall * 1e3, best_cpu * 1e3);
        fwrite(pixels, 4, (size_t)size * size, pictures);
    }
    return fclose(pictures);
}
