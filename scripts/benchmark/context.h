// An OpenGL context of Mesa llvmpipe without a display, and what both of its drivers need.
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

static GLuint make_program(const char *vertex, const char *fragment) {
    GLuint program = glCreateProgram();
    for (int i = 0; i < 2; i++) {
        GLuint shader = glCreateShader(i ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER);
        glShaderSource(shader, 1, i ? &fragment : &vertex, NULL);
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

static void read_back(GLuint drawn, GLuint resolved, int size, void *pixels) {
    if (resolved != drawn) {
        glBindFramebuffer(GL_DRAW_FRAMEBUFFER, resolved);
        glBlitFramebuffer(0, 0, size, size, 0, 0, size, size, GL_COLOR_BUFFER_BIT, GL_NEAREST);
        glBindFramebuffer(GL_READ_FRAMEBUFFER, resolved);
    }
    glReadPixels(0, 0, size, size, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
}

// Run -1 compiles the shaders, and does not count towards the time allowed.
typedef struct { int run; double seconds, began, wall, cpu, best_wall, best_cpu; } Runs;

static Runs runs_for(double seconds) {
    return (Runs){.run = -1, .seconds = seconds, .best_wall = 1e9, .best_cpu = 1e9};
}

static int start_run(Runs *runs) {
    if (runs->run >= 3 && now(CLOCK_MONOTONIC) - runs->began >= runs->seconds) return 0;
    runs->wall = now(CLOCK_MONOTONIC), runs->cpu = now(CLOCK_PROCESS_CPUTIME_ID);
    if (runs->run++ == 0) runs->began = runs->wall;
    return 1;
}

static void end_run(Runs *runs) {
    double cpu = now(CLOCK_PROCESS_CPUTIME_ID) - runs->cpu, wall = now(CLOCK_MONOTONIC) - runs->wall;
    if (cpu < runs->best_cpu) runs->best_cpu = cpu;
    if (wall < runs->best_wall) runs->best_wall = wall;
}

static void print_best(const Runs *runs) {
    require(glGetError() == GL_NO_ERROR, "OpenGL reported an error");
    printf("%f %f\n", runs->best_wall * 1e3, runs->best_cpu * 1e3);
}
